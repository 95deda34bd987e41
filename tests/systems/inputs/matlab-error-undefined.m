x = 1;
disp(y)
