% An array is a value: a write never shows through another name.
a = zeros(1, 40);
b = a;
for i = 1:200
    b(mod(i, 40) + 1) = i;
    if i == 90
        kept = b;
    end
end
fprintf('%d %d %d\n', sum(a), sum(kept), sum(b));
for i = 1:39
    before = b;
    b(i) = before(i + 1) + kept(i);
    kept(i) = before(i);
end
fprintf('%d %d\n', sum(kept), sum(b));
grown = [];
for i = 1:100
    shorter = grown;
    grown(end + 1) = i;
end
shorter(102) = 7;
disp(shorter(98:102))
disp(grown(98:100))
order = [3 1 2 4:40];
order(order(1:2)) = order(1:2) * 10;
disp(order(1:4))
m = [1 0 0; 0 1 0; 0 0 1];
n = m;
n([1 3], 2:3) = [5 6; 7 8];
n(4, 5) = 9;
disp(m)
disp(n)
