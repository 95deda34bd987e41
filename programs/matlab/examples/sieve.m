% The primes below 100, by indexed assignment over a range.
limit = 100;
candidate = true(1, limit);
candidate(1) = false;
for p = 2:floor(sqrt(limit))
    if ~candidate(p)
        continue
    end
    candidate(p*p:p:end) = false;
end
found = find(candidate);
fprintf('%d primes, the last is %d\n', numel(found), found(end));
disp(found(1:10))
