% The scalar loop of sumvals. hand.lz does the same directly.
1;

function s = sumvals(start, step, stop)
    i = start;
    s = i;
    while i < stop
        i = i + step;
        s = s + i;
    end
end

fprintf('%d\n', sumvals(1, 1, 3000000));
