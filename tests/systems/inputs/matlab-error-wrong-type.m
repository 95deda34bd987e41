f = @abs;
f + 1
