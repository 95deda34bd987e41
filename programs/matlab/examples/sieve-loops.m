% The same sieve with one element at a time. It prints the number of primes.
limit = 100;
candidate = true(1, limit);
count = 0;
for p = 2:limit
    if candidate(p)
        count = count + 1;
        for m = p*p:p:limit
            candidate(m) = false;
        end
    end
end
fprintf('%d\n', count);
