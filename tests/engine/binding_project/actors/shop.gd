extends Node3D

signal sold(item, price)

const STOCK_MAX = 9
const FIXED = [1]

var gold := 5
var door := Vector3(1, 2, 3)
var prices: Array[int] = [3, 1]
var shelves := {"top": ["hat"], [1, 2]: "pair"}
var counts: Dictionary[String, int] = {}
var heard := []


static func doubled(number: int) -> int:
	return number * 2


func sell(item: String, price := 1, tax := 0) -> int:
	gold += price + tax
	sold.emit(item, price)
	return gold


func hear(first, second = null) -> void:
	heard.append([first, second])


func count(numbers: Array[int], nodes: Array[Node], table: Dictionary[String, int]) -> int:
	return numbers.size() + nodes.size() + table.size()


func restock(waits: bool) -> String:
	if waits:
		await get_tree().process_frame
	return "full"


func wait_for(node: Node, method: String) -> void:
	heard.append(await node.call(method))


func awkward(name_of_case: String) -> Dictionary:
	return {
		"numbers": {1: "int", 1.0: "float", true: "bool"},
		"nested": {{"a": 1}: 2},
	}[name_of_case]
