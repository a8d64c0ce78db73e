import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct LifecycleTests {
  let rig: Rig
  var canvas: EaselCanvas { rig.canvas }
  var engine: FakeEngine { rig.engine }

  init() throws { rig = try Rig() }

  @Test func withNoViewACommandChangesNothing() async throws {
    let unshown = EaselCanvas(host: rig.host)
    let error = try await failure { try await unshown.push(greeting("Hi")) }
    #expect(error.code == "NODE_BACKGROUND_UNAVAILABLE")
    #expect(unshown.state == .detached && rig.host.surfaces.ids.isEmpty)
  }

  @Test func theBackgroundClosesThePortAndTheForegroundReopensIt() async throws {
    let unshown = EaselCanvas(host: rig.host)
    defer { unshown.shutdown() }
    let page = try await rig.presentDocument()

    rig.attachment.setOnScreen(false)
    #expect(canvas.state == .background)
    #expect(try await failure { try await canvas.hide() }.code == "NODE_BACKGROUND_UNAVAILABLE")
    await #expect(throws: (any Error).self) { try await fetch(page.url) }

    rig.attachment.setOnScreen(true)
    #expect(try await canvas.evaluate("1+1") == "2")
    #expect(try await fetch(engine.page.url).response.statusCode == 200)
  }

  @Test func noOtherAppCanTakeThePortInTheBackground() async throws {
    let url = try await rig.presentDocument().url
    let port = UInt16(try #require(url.port))
    rig.attachment.setOnScreen(false)
    let otherApp = try Rig()
    #expect(throws: (any Error).self) {
      _ = try otherApp.host.serve(options: ServeOptions(port: port))
    }

    rig.attachment.setOnScreen(true)
    #expect(try await canvas.evaluate("1+1") == "2")
    #expect(try await fetch(url).response.statusCode == 200)
  }

  @Test func aNewViewGetsTheSurfacesAndTheOldOneHasNoSay() async throws {
    try await canvas.push(greeting("Hi"))
    let second = FakeEngine()
    let attachment = canvas.attach(second)
    #expect(!rig.attachment.isAttached && !engine.isVisible)
    rig.attachment.setOnScreen(false)
    rig.attachment.detach()

    try await until { second.isVisible && second.a2ui?.texts == ["Hi"] }
    #expect(attachment.isAttached && canvas.state == .visible)
  }

  @Test func releasingTheAttachmentDetachesTheCanvas() async throws {
    _ = canvas.attach(FakeEngine())
    #expect(canvas.state == .detached)
  }

  @Test func whatWasTypedSurvivesTheDeathOfTheWebProcess() async throws {
    let actions = Recorder(canvas.actions)
    try await canvas.push(form)
    try await engine.a2ui?.type("Ada")
    try await until { try rig.host.surfaces.dataJSON(of: "form").contains("Ada") }

    try engine.page.processDidTerminate()
    try await until { engine.loads.count == 2 && engine.a2ui != nil }
    try await engine.a2ui?.tap()
    #expect(try await actions.first().context() == ["name": "Ada"])
  }

  @Test func aPageThatKeepsCrashingIsGivenUp() async throws {
    let problems = Recorder(canvas.problems)
    try await rig.presentDocument()
    for loads in 1...3 {
      try await until { engine.loads.count == loads }
      try engine.page.processDidTerminate()
    }
    #expect(try await problems.first().contains("not loaded again"))
    #expect(engine.loads.count == 3)
  }

  @Test func aPushComesBackToA2UIFromAnotherPage() async throws {
    try await canvas.push(greeting("One"))
    try await canvas.navigate(to: "https://example.test/")
    try await canvas.push(greeting("Two"))
    #expect(engine.a2ui?.texts == ["Two"])
  }

  @Test func shutdownFailsCommandsEndsStreamsAndUnloadsTheView() async throws {
    let actions = Recorder(canvas.actions)
    try await rig.presentDocument()
    engine.scriptResult = nil
    let stuck = Task { try await canvas.evaluate("never", timeout: .seconds(3600)) }
    try await until { engine.scripts.contains { $0.contains("(never)") } }

    canvas.shutdown()
    #expect(try await failure { _ = try await stuck.value }.code == "CANVAS_EVAL_FAILED")
    #expect(try await failure { try await canvas.present() }.code == "UNAVAILABLE")
    let late = Recorder(canvas.actions)
    try await until { actions.isFinished && late.isFinished && !rig.attachment.isAttached }
  }

  #if os(Linux)
    /// Every other cycle only releases its objects, as an app that forgets `shutdown` does.
    @Test func aThousandHostsLeaveNoThreadOrDescriptor() async throws {
      let path = try await rig.document()
      func cycle(shutsDown: Bool) async throws {
        let host = try EaselHost(directory: rig.folder.appendingPathComponent("state"))
        let (canvas, engine) = (EaselCanvas(host: host), FakeEngine())
        let attachment = canvas.attach(engine)
        engine.fetches = false
        try await canvas.present(path)
        if shutsDown {
          attachment.detach()
          canvas.shutdown()
          host.shutdown()
        }
        withExtendedLifetime(attachment) {}
      }
      func count(_ kind: String) throws -> Int {
        try FileManager.default.contentsOfDirectory(atPath: "/proc/self/\(kind)").count
      }

      try await cycle(shutsDown: true)
      let (threads, descriptors) = try (count("task"), count("fd"))
      for number in 1...1000 { try await cycle(shutsDown: number.isMultiple(of: 2)) }
      // A file watcher ends a moment after its host, with no event to wait for. A leak would leave
      // far more than these.
      let stillEnding = 100
      #expect(try count("task") <= threads + stillEnding)
      #expect(try count("fd") <= descriptors + stillEnding)
    }
  #endif
}
