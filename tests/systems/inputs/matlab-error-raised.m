x = 3;
error('bad value %d', x);
