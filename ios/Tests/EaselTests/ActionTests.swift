import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct ActionTests {
  let rig: Rig
  var canvas: EaselCanvas { rig.canvas }
  var engine: FakeEngine { rig.engine }

  init() throws { rig = try Rig() }

  @Test func aTapArrivesWithWhatWasTyped() async throws {
    let actions = Recorder(canvas.actions)
    try await canvas.push(form)
    try await engine.a2ui?.type("Ada")
    try await engine.a2ui?.tap()

    let action = try await actions.first()
    #expect(try action.context() == ["name": "Ada"])
    #expect(
      action.agentMessage(session: "main", host: "My Phone", instance: "a1")
        == "CANVAS_A2UI action=submit session=main surface=form component=send host=My_Phone "
        + #"instance=a1 ctx={"name":"Ada"} default=update_canvas"#)
  }

  @Test func aReaderGetsEachActionOnceAndInOrder() async throws {
    let actions = Recorder(canvas.actions)
    try await rig.presentDocument()
    let names = (1...50).map(String.init)
    for name in names { try engine.postAction(name) }
    try await until { actions.values.count >= names.count }
    #expect(actions.values.map(\.name) == names)
  }

  @Test func thePageHearsNothingOfItsActionUntilAReaderHasTakenIt() async throws {
    try await rig.presentDocument()
    try engine.postAction("order")
    // Effects keep their order, so a status would have come before this script.
    try await canvas.evaluate("1")
    #expect(!engine.scripts.contains { $0.contains("a2ui-action-status") })

    #expect(try await Recorder(canvas.actions).first().name == "order")
    #expect(try await engine.status(of: "order").contains(#""ok":true"#))
  }

  @Test func aReaderCanRunACommandAndThenShutDownItsOwnHost() async throws {
    try await rig.presentDocument()
    try engine.postAction("go")
    for await _ in canvas.actions {
      #expect(try await canvas.evaluate("1+1") == "2")
      rig.host.shutdown()
    }
  }

  @Test func noActionIsLostWhenReadersAreCancelledJustAsItArrives() async throws {
    let screen = TestScreen()
    try screen.push(form)
    var heard = 0
    for round in 1...1000 {
      let readers = (1...2).map { _ in
        Task.detached { await screen.actions.reduce(0) { count, _ in count + 1 } }
      }
      try screen.type("\(round)", into: "Name")
      try screen.tap("Send")
      DispatchQueue.concurrentPerform(iterations: readers.count) { readers[$0].cancel() }
      for reader in readers { heard += await reader.value }
    }
    while (try? screen.takeAction()) != nil { heard += 1 }
    #expect(heard == 1000)
  }

  @Test func theAppCanReportDeliveryItself() async throws {
    let rig = try Rig(manualActionStatus: true)
    let actions = Recorder(rig.canvas.actions)
    try await rig.presentDocument()
    try rig.engine.postAction("buy")
    rig.canvas.report(try await actions.first(), failure: "offline")
    #expect(try await rig.engine.status(of: "buy").contains(#""ok":false,"error":"offline""#))
  }

  @Test func aSubframeAndAnotherLoopbackPortCannotAct() async throws {
    let (actions, problems) = (Recorder(canvas.actions), Recorder(canvas.problems))
    try await rig.presentDocument()
    try engine.postAction("frame", isMainFrame: false)
    try engine.postAction("port", port: 1)
    try engine.postAction("own")

    #expect(try await actions.first().name == "own")
    try await until { problems.values.count == 2 }
  }

  @Test func aForeignPageAndAReplacedPageCannotAct() async throws {
    let (actions, problems) = (Recorder(canvas.actions), Recorder(canvas.problems))
    let path = try await rig.document()
    try await canvas.navigate(to: "https://example.test/")
    try engine.postAction("foreign")
    #expect(try await problems.first().contains("https://example.test"))

    try await canvas.navigate(to: path)
    let replaced = try engine.page
    try await canvas.navigate(to: path)
    let port = try #require(replaced.url.port)
    replaced.didReceiveMessage(
      #"{"name":"late"}"#,
      from: MessageSender(scheme: "http", host: "127.0.0.1", port: port, isMainFrame: true))
    try engine.postAction("own")
    #expect(try await actions.first().name == "own")
  }

  @Test func anObjectIsTakenLikeItsJSONAndOneThatHasNoneIsRefused() async throws {
    let (actions, problems) = (Recorder(canvas.actions), Recorder(canvas.problems))
    try await rig.presentDocument()
    let deep = (1...100).reduce([] as [Any]) { inner, _ in [inner] }
    let doubled = (1...50).reduce([] as [Any]) { inner, _ in [inner, inner] }
    for context in [Date(), Double.nan, deep, doubled] as [Any] {
      try engine.post(["name": "bad", "context": ["value": context]])
    }
    try engine.post(["userAction": ["name": "good", "context": ["count": 3]]])

    #expect(try await actions.first().context() == ["count": 3])
    try await until { problems.values.count == 4 }
  }
}
