function main
    disp(fib(10));
    [~, b] = both(2);
    disp(b);
    disp(scaled(3) + scaled(3, 10));

function f = fib(n)
    if n < 2
        f = n;
    else
        f = fib(n - 1) + fib(n - 2);
    end

function [a, b] = both(x)
    a = x;
    b = x * 10;

function y = scaled(x, k)
    if nargin < 2 || k == 0, k = 2; end
    y = k * x;
