x = f(1);
function y = f(x)
end
