import Easel
import Foundation
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Runs inside the harness of `tests/gateway`, which approves every node and invokes commands.
@MainActor @Suite(.timeLimit(.minutes(10)))
struct RealGatewayTests {
  private let name = "swift-\(UUID().uuidString.prefix(8))"

  @Test func aNodePairsAndAnswersCanvasCommandsAndItsOwn() async throws {
    let (rig, secrets) = (try Rig(), MemoryStore())
    var config = NodeConfig(
      url: try setting("URL"), displayName: name, platform: "ios", token: try setting("TOKEN"))
    config.commands = ["device.status"]
    let node = try EaselNode(canvas: rig.canvas, config: config, secrets: secrets, trust: NoTrust())
    {
      _, params in
      if params?.contains("fail") == true { throw EaselError(code: "NO_BATTERY", message: "flat") }
      return #"{"battery":0.5}"#
    }
    defer { node.shutdown() }

    #expect(try await invoke("canvas.eval", ["javaScript": "1+1"]) == #"{"result":"2"}"#)
    #expect(try await invoke("canvas.a2ui.pushJSONL", ["jsonl": greeting("Hi")]).contains("main"))
    #expect(rig.engine.a2ui?.texts == ["Hi"])
    #expect(try await invoke("device.status", [:]) == #"{"battery":0.5}"#)
    #expect(try await invoke("device.status", ["fail": "yes"]).contains("NO_BATTERY"))

    #expect("\(node.state)".hasPrefix("connected"))
    #expect(secrets.keys.count == 2 && node.deviceID?.count == 64)
  }

  private func invoke(_ command: String, _ params: [String: String]) async throws -> String {
    var request = URLRequest(url: try url(setting("PROBE")), timeoutInterval: 180)
    request.httpMethod = "POST"
    request.httpBody = Data(try json(["node": name, "command": command, "params": params]).utf8)
    return try await fetch(request).body
  }

  private func setting(_ name: String) throws -> String {
    try #require(
      ProcessInfo.processInfo.environment["EASEL_GATEWAY_\(name)"],
      "Run `node tests/gateway/with-gateway.mjs -- cargo xtask swift-gateway`")
  }
}
