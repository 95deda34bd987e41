x = [1	2 ...
	3]; % a row
if x
	disp(x)
end
