import Foundation
import Testing

/// The A2UI page's side of its socket: it keeps the nodes, says "painted", types and taps.
@MainActor
final class A2UIClient {
  private let socket: WebSocket
  private var nodes: [Int: [String: Any]] = [:]
  private var sequence = 0

  init(page: URL) throws {
    let base = page.deletingLastPathComponent().path
    let id = UInt32.random(in: 1...UInt32.max)
    socket = try WebSocket(port: #require(page.port), path: "\(base)/ws?page=\(id)&frame=0")
    Task { [weak self, frames = socket.messages] in
      for await frame in frames { try self?.paint(object(frame)) }
    }
  }

  /// The text of every node, in no order.
  var texts: [String] {
    nodes.values.compactMap { ($0["p"] as? [String: Any])?["text"] as? String }
  }

  func type(_ text: String) async throws {
    try await send(["t": "input", "prop": "value", "value": text], to: "TextField")
  }

  func tap() async throws {
    try await send(["t": "tap", "prop": "action", "id": UUID().uuidString], to: "Button")
  }

  private func send(_ fields: [String: String], to type: String) async throws {
    let key = { self.nodes.first { $0.value["t"] as? String == type }?.key }
    try await until { key() != nil }
    sequence += 1
    var message: [String: Any] = fields
    message["seq"] = sequence
    message["k"] = key()
    try socket.send(json(message))
  }

  private func paint(_ frame: [String: Any]) throws {
    defer { noteChange() }
    if frame["whole"] != nil { nodes = [:] }
    for key in frame["drop"] as? [Int] ?? [] { nodes[key] = nil }
    for node in frame["nodes"] as? [[String: Any]] ?? [] {
      nodes[try #require(node["k"] as? Int)] = node
    }
    let number = try #require(frame["frame"] as? Int)
    for step in ["applied", "painted"] {
      try socket.send(json(["t": step, "frame": number]))
    }
  }
}
