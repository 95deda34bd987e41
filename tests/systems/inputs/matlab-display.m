for x = [12345.678 1234.5 0.001234 0.01234 0.01 0.1 1e10 500000500000 -0.5 9.99999 1234567 NaN -Inf]
    disp(x)
end
disp([1000.5 1.5]), disp([0.01 0.02]), disp([1 -2]), disp([1 NaN]), disp([1.5 NaN Inf]), disp([1e6 2])
disp([true false]), disp([]), disp([0 1.5]), disp([100.5 0.5]), disp([12345.5 23456.5]), disp([0 1e-6])
disp([1e-6 1e100]), disp([-1 200]), disp(zeros(0, 3))
x = []
s = ''
t = 1 < 2
q = ['ab'; 'cd']
wide = (1:18) * 1
disp((1:9) * 1.5)
3 + 4
ans * 2;
ans
fprintf('%d %s %5.1f|%-4d|%04d|%e|%g|%x\n', 3, 'ab', 2.25, 7, -5, 1234.5, 1e6, 255);
fprintf('%d, %d\n', [1 2; 3 4]); fprintf('%d %d\n', 1.5, 1e10); fprintf('%s|%c|%d%%\n', 65, 'b', 'c');
disp(num2str(pi)), disp(num2str(1234.5678)), disp(num2str([1 20 3])), disp(num2str([1.5 2.25])), disp(num2str(pi, 8))
disp(mat2str([1 2.5; 3 4]))
