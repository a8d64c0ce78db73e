import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct NodeTests {
  let rig: Rig

  init() throws { rig = try Rig() }

  private func node(_ address: String, secrets: MemoryStore = MemoryStore()) throws -> EaselNode {
    let config = NodeConfig(url: address, displayName: "Test", platform: "ios", token: "token")
    return try EaselNode(canvas: rig.canvas, config: config, secrets: secrets, trust: NoTrust())
  }

  @Test func anAddressThatIsNotAGatewaysIsRefusedAtOnce() async throws {
    #expect(try await failure { _ = try node("not a URL") }.code == "INVALID_REQUEST")
  }

  @Test func aServerThatIsNoGatewayIsTriedAgainUntilShutdown() async throws {
    let page = try rig.host.serve()
    let node = try node("ws://127.0.0.1:\(#require(page.url.port))")
    let states = Recorder(node.states)
    try await until {
      states.values.contains { if case .reconnecting = $0 { true } else { false } }
    }

    node.shutdown()
    #expect(try await failure { try await node.send(event: "note") }.code == "UNAVAILABLE")
    try await until { states.isFinished }
    #expect(states.values.last == .stopped)
  }

  @Test func aLockedStoreNeverGivesTheDeviceANewIdentity() async throws {
    let page = try rig.host.serve()
    let secrets = MemoryStore { throw EaselError(code: "LOCKED", message: "the store is locked") }
    let node = try node("ws://127.0.0.1:\(#require(page.url.port))", secrets: secrets)
    #expect(await node.states.contains { @Sendable in "\($0)".contains("the store is locked") })
    #expect(secrets.keys.isEmpty && node.deviceID == nil)
  }

  @Test func aStoreThatBlocksHoldsUpNoCommandAndCanShutDownTheHost() async throws {
    let (page, host) = (try rig.host.serve(), rig.host)
    let (release, (reads, didRead)) = (DispatchSemaphore(value: 0), AsyncStream<Void>.makeStream())
    let secrets = MemoryStore {
      didRead.finish()
      release.wait()
      host.shutdown()
      // Any further read must not block.
      release.signal()
    }
    let node = try node("ws://127.0.0.1:\(#require(page.url.port))", secrets: secrets)
    for await _ in reads {}
    try await rig.presentDocument()
    #expect(try await rig.canvas.evaluate("1+1") == "2")
    release.signal()
    #expect(await node.states.contains(.stopped))
  }

  @Test func aConfigPrintsNoCredential() {
    let config = NodeConfig(
      url: "wss://gateway.test/?key=s3cret", displayName: "Phone", platform: "ios", token: "s3cret",
      password: "s3cret", bootstrapToken: "s3cret")
    #expect("\(config) \([config])" == "NodeConfig(Phone, ios) [NodeConfig(Phone, ios)]")
  }
}
