% One function, used on scalars and then on vectors.
% A file of only functions runs its first one without parameters.
function s = sumvals(start, step, stop)
    i = start;
    s = i;
    while i < stop
        i = i + step;
        s = s + i;
    end
end

function caller()
    a = sumvals(1, 1, 10^3);
    b = sumvals([1 2], [1.5 3], [20^2 20^2]);
    c = [a b];
    disp(c);
end
