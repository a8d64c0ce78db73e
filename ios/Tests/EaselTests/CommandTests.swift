import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct CommandTests {
  let rig: Rig
  var canvas: EaselCanvas { rig.canvas }
  var engine: FakeEngine { rig.engine }

  init() throws { rig = try Rig() }

  @Test func allEightCommandsAnswerAsOpenClawExpects() async throws {
    var unanswered = Set(EaselCanvas.commands)
    #expect(unanswered.count == 8)
    func invoke(_ command: String, _ params: [String: Any]? = nil) async throws -> [String: Any] {
      unanswered.remove(command)
      return try object(await canvas.invoke(command, paramsJSON: params.map(json)))
    }

    let placement = ["x": 1, "y": 2, "width": 300, "height": 400]
    _ = try await invoke(
      "canvas.present", ["url": rig.document("<p>One</p>"), "placement": placement])
    #expect(engine.isVisible && engine.html.contains("<p>One</p>"))
    #expect(engine.placement == Placement(x: 1, y: 2, width: 300, height: 400))

    _ = try await invoke("canvas.navigate", ["url": rig.document("<p>Two</p>")])
    #expect(engine.html.contains("<p>Two</p>"))

    let evaluated = try await invoke("canvas.eval", ["javaScript": "1+1"])
    #expect(evaluated as? [String: String] == ["result": "2"])

    let snapshot = try await invoke("canvas.snapshot", ["format": "png", "maxWidth": 3])
    #expect(snapshot as? [String: String] == ["format": "png", "base64": "BwcH"])

    let pushed = try await invoke("canvas.a2ui.pushJSONL", ["jsonl": greeting("Hi")])
    #expect(pushed["surfaces"] as? [String] == ["main"])
    #expect(engine.a2ui?.texts == ["Hi"])

    let messages = try greeting("Again").components(separatedBy: "\n").map(object)
    _ = try await invoke("canvas.a2ui.push", ["messages": messages])
    #expect(engine.a2ui?.texts == ["Again"])

    _ = try await invoke("canvas.a2ui.reset")
    #expect(engine.a2ui?.texts == [])

    _ = try await invoke("canvas.hide")
    try await until { !engine.isVisible }
    #expect(unanswered.isEmpty)
  }

  @Test func theTypedMethodsDriveTheSameCanvas() async throws {
    let states = Recorder(canvas.states)
    try await canvas.navigate(to: rig.document())
    #expect(try await canvas.evaluate("1+1") == "2")
    #expect(try await canvas.snapshot(SnapshotOptions(maxWidth: 500)).width == 500)
    #expect(try await canvas.push(greeting("Hi")).surfaces == ["main"])
    try await canvas.reset()
    #expect(rig.host.surfaces.ids.isEmpty)
    try await until { states.values.last == .visible }
    try await canvas.hide()
    try await until { states.values.last == .hidden }
  }

  @Test func aPushThatIsNotA2UIAppliesNothingAndNamesItsLine() async throws {
    let lines = greeting("Hi").components(separatedBy: "\n")
    let error = try await failure {
      try await canvas.push([lines[0], #"{"type":"form"}"#, lines[1]].joined(separator: "\n"))
    }
    #expect(error.code == "INVALID_REQUEST")
    #expect(error.diagnostics.map(\.line) == [2])
    #expect(error.localizedDescription == error.message)
    #expect(rig.host.surfaces.ids.isEmpty && engine.loads.isEmpty)
  }

  @Test func anUnknownCommandIsAnInvalidRequest() async throws {
    let error = try await failure { try await canvas.invoke("canvas.paint") }
    #expect(error.message.hasPrefix("INVALID_REQUEST: unknown command"))
  }

  @Test func aSyntaxErrorComesWithWebKitsMessage() async throws {
    let info = ["WKJavaScriptExceptionMessage": "SyntaxError: Unexpected token ')'"]
    engine.scriptResult = .failure(NSError(domain: "WKErrorDomain", code: 4, userInfo: info))
    let error = try await failure { try await canvas.evaluate(")") }
    #expect(error.message == "CANVAS_EVAL_FAILED: SyntaxError: Unexpected token ')'")
  }

  @Test func cancellingATaskEndsItsCommandAndFreesTheQueue() async throws {
    engine.scriptResult = nil
    let stuck = Task { try await canvas.evaluate("never", timeout: .seconds(3600)) }
    try await until { !engine.scripts.isEmpty }
    stuck.cancel()
    await #expect(throws: CancellationError.self) { try await stuck.value }

    engine.scriptResult = .success(#"{"value":"next"}"#)
    #expect(try await canvas.evaluate("next") == "next")
  }

  @Test func aCommandOfACancelledTaskChangesNothing() async throws {
    let push = Task { try await canvas.push(greeting("Hi")) }
    push.cancel()
    await #expect(throws: CancellationError.self) { try await push.value }
    try await canvas.hide()
    #expect(rig.host.surfaces.ids.isEmpty)
  }

  @Test func aSnapshotDuringASlowLoadWaitsOrSaysSo() async throws {
    engine.loadsAtOnce = false
    try canvas.setTarget(await rig.document())
    try await until { !engine.loads.isEmpty }
    let error = try await failure { _ = try await canvas.snapshot(timeout: .milliseconds(1)) }
    #expect(error.code == "TIMEOUT" && error.message.contains("still loading"))

    let snapshot = Task { try await canvas.snapshot() }
    engine.proceed()
    #expect(try await snapshot.value.format == .jpeg)
  }

  @Test func aDenseSnapshotShrinksToItsByteBudget() async throws {
    try await rig.presentDocument()
    engine.bytesPerPixelOfWidth = 100
    let snapshot = try await canvas.snapshot(SnapshotOptions(maxBytes: 120_000))
    #expect(engine.captures.first?.maxWidth == 1600)
    #expect(snapshot.image.count <= 120_000)
  }

  @Test func pushesDuringOneSlowLoadNavigateOnceAndAnswerAfterPaint() async throws {
    engine.loadsAtOnce = false
    let pushes = (1...5).map { number in
      Task {
        try await canvas.push(greeting("Push \(number)"))
        return engine.a2ui?.texts.count
      }
    }
    try await until { !engine.loads.isEmpty }
    engine.proceed()
    for push in pushes { #expect(try await push.value == 1) }

    try await canvas.evaluate("1")
    _ = try await canvas.snapshot()
    try canvas.setGatewayURL(url("https://gateway.test/__openclaw__/cap/new"))
    try await canvas.present()
    #expect(engine.loads.count == 1)
  }

  @Test func aDisabledCanvasRefusesCommands() async throws {
    canvas.setEnabled(false)
    #expect(try await failure { try await canvas.present() }.code == "CANVAS_DISABLED")
    canvas.setEnabled(true)
    try await canvas.present()
    #expect(canvas.state == .visible)
  }

  @Test func aPlacementStaysInsideTheView() {
    let frame = { (x: Double?, y: Double?, width: Double?, height: Double?) in
      Placement(x: x, y: y, width: width, height: height)
        .frame(within: CGSize(width: 400, height: 800))
    }
    #expect(frame(10, 20, 100, 200) == CGRect(x: 10, y: 20, width: 100, height: 200))
    #expect(frame(100, 700, 900, 600) == CGRect(x: 0, y: 200, width: 400, height: 600))
    #expect(frame(nil, 300, nil, nil) == CGRect(x: 0, y: 300, width: 400, height: 500))
    #expect(frame(500, -5, nil, 0) == CGRect(x: 0, y: 0, width: 400, height: 800))
  }
}
