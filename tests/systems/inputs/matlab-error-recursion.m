f(1)
function f(x)
  f(x + 1);
end
