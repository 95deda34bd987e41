A = reshape(1:6, 2, 3);
disp(A(2, :)), disp(A(:)'), disp(A(end, end)), disp(A(end)), disp(A([1 2; 3 4])), disp(A(A > 2)')
A(3, 4) = 9
A(:, 1) = [];
A(1, :) = [7 8 9]
M = []; M(:, 1) = [1; 2]; M(end+1, :) = 5;
disp(M')
z(3) = 2
disp([1 -2 - 3, 4 -  1]), disp([z' z']), disp([1 2 ...
  3
  4 5 6])
disp((1:3)' + [10 20]), disp(-2^2), disp(2^-1), disp([1 1; 1 0]^10), disp(~[1 0] | [0 0])
disp(sum(A)), disp(sum(A, 2)'), disp(sum([])), disp(mean([1 2 4])), disp(median([4 1 3 2])), disp(std([1 2 3 4]))
[m, k] = max([3 9 2])
[sorted, from] = sort([3 1 2], 'descend')
[r, c] = size(A)
disp(max([1 5], 3)), disp(cumsum(1:4)), disp(diff([1 4 9])), disp(any([0 0 1])), disp(all([])), disp(unique([3 1 3]))
disp(mod(-7, 3)), disp(rem(-7, 3)), disp(round([-2.5 2.5 0.4])), disp(gcd(12, 18)), disp(factorial(5)), disp(log10(1000))
disp(linspace(0, 1, 5)), disp(numel(0:0.1:0.3)), disp(10:-3:1), disp(eye(2) * [1; 2]), disp(repmat([1 2], 2, 2))
disp(dot([1 2], [3 4])), disp(norm([3 4])), disp(isequal([1 2], [1 2])), disp(isempty(5:1)), disp(find([0 1 1], 1))
disp(arrayfun(@(x) x * 2, [1 2 3])), f = @abs; disp(f(-3)), g = @() 5; disp(g())
for column = [1 2; 3 4], disp(column'), end
s = 'it''s'; s(1) = 'I'; disp([s ' ' upper(s(end:-1:1))]), disp('a' + 1), disp(strrep(s, 's', 'll')), disp(strcmp(s, 'x'))
disp(str2double('-1.5e2')), disp(strfind('abab', 'ab')), disp(length("a\tb"))
