extends RigidBody3D

var marks: Array[int] = []
var path := {}
var rings := 0
var bell := 0:
	set(value):
		bell = value
		rings += 1
