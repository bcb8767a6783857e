hook("Burning.on_added", function(e)
	tweens.start(e.Burning, { progress = 1 }, 2000, { returns = true, plays = math.huge })
end)
