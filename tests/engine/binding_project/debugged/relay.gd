extends RefCounted


func relay(subject: Node) -> void:
	subject.called_back()  # relay
	subject.called_back()  # relay again
	print("relayed")  # relayed
