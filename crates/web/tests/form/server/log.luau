on.Report(function(command)
	print(`[{command.text}]`)
end)

rule("honk", { "Input" }, function(e)
	if e.Input.honk_pressed then
		print("[honk]")
	end
end)
