% A tour of the subset. Octave needs a script to start with a statement.
1;

%{
Functions may give several results,
and may return early.
%}
function [low, high] = limits(v)
    low = min(v);
    high = max(v);
end

function n = collatz(x)
    n = 0;
    while true
        if x == 1
            return
        elseif mod(x, 2) == 0
            x = x / 2;
        else
            x = 3*x + 1;
        end
        n += 1;
    end
end

v = [4 -2 7 1];
[low, high] = limits(v)
v(end+1) = collatz(27)
v(v < 0) = [];
disp(v / 2)

A = [1 2; 3 4];
B = A * A' + [10 20]
disp(B(:, end)')

square = @(x) x .^ 2;
for k = 1:10
    if square(k) > 50, break; end
end
disp(['the first square past 50 is ' num2str(square(k))])

switch 'two'
    case {'one', 'two'}
        fprintf('%-6s|%6.2f|%g\n', upper('pi'), pi, 1e-5);
    otherwise
        disp('many')
end
