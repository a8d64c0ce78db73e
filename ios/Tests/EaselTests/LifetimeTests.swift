import Easel
import Foundation
import Testing

/// Calls from many threads, during shutdown and after it.
@MainActor @Suite(.timeLimit(.minutes(2)))
struct LifetimeTests {
  let rig: Rig

  init() throws { rig = try Rig() }

  @Test func callsFromManyThreadsEachTakeEffectOnce() async throws {
    try await rig.presentDocument()
    let (host, canvas) = (rig.host, rig.canvas)
    try host.surfaces.push(form)
    try await withThrowingTaskGroup(of: Void.self) { group in
      for number in 1...160 {
        group.addTask {
          try await onNewThread {
            let update = #"{"surfaceId":"form","path":"/k\#(number)","value":1}"#
            try host.surfaces.push(#"{"version":"v0.9","updateDataModel":\#(update)}"#)
            EaselCanvas(host: host).shutdown()
          }
          try await canvas.evaluate("step\(number)")
        }
      }
      try await group.waitForAll()
    }
    let keys = try object(host.surfaces.dataJSON(of: "form")).keys
    #expect(keys.filter { $0.hasPrefix("k") }.count == 160)
    #expect(rig.engine.scripts.filter { $0.contains("step") }.count == 160)
  }

  @Test func aHostThatShutsDownWhileThreadsUseItEndsAllThatTheyMade() async throws {
    for _ in 1...20 {
      let host = try EaselHost(directory: rig.folder.appendingPathComponent("racing"))
      let workers = (1...4).map { _ in
        Task { try await onNewThread { (1...20).map { _ in EaselCanvas(host: host) } } }
      }
      try await onNewThread { host.shutdown() }
      for worker in workers {
        let canvases = try await worker.value
        let readers = canvases.map { Recorder($0.actions) }
        try await until { readers.allSatisfy(\.isFinished) }
        withExtendedLifetime(canvases) {}
      }
    }
  }

  @Test func afterTheHostsShutdownCallsFailAndEveryStreamEnds() async throws {
    try await rig.presentDocument()
    let (host, canvas, page) = (rig.host, rig.canvas, try rig.host.serve())
    let config = NodeConfig(
      url: "ws://127.0.0.1:\(try #require(page.url.port))", displayName: "Test", platform: "ios")
    let node = try EaselNode(
      canvas: canvas, config: config, secrets: MemoryStore(), trust: NoTrust())
    let (states, nodeStates) = (Recorder(canvas.states), Recorder(node.states))
    let taps = Recorder(page.actions)
    host.shutdown()
    host.shutdown()

    try await until { states.isFinished && nodeStates.isFinished && taps.isFinished }
    #expect(states.values.last == .detached && nodeStates.values.last == .stopped)
    let calls: [() async throws -> Void] = [
      { try await canvas.evaluate("1") },
      { try canvas.setTarget("/") },
      { try await EaselCanvas(host: host).present() },
      { try host.surfaces.push(form) },
      { _ = try host.serve() },
      { _ = try await host.documents.list() },
      { _ = try await host.documents.blocks(in: "Hi") },
      { try await node.send(event: "note") },
    ]
    for call in calls { #expect(try await failure(of: call).code == "UNAVAILABLE") }
    withExtendedLifetime(page) {}
  }
}

private func onNewThread<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value)
  async throws -> Value
{
  try await withCheckedThrowingContinuation { continuation in
    Thread.detachNewThread { continuation.resume(with: Result { try work() }) }
  }
}
