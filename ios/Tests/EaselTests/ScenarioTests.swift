import Easel
import Foundation
import Testing

/// Runs `tests/scenarios/screen.txt`, which explains its steps. Rust and Kotlin run the same file.
@MainActor @Suite(.timeLimit(.minutes(2)))
struct ScenarioTests {
  @Test(arguments: try Scenario.all())
  func holds(_ scenario: Scenario) async throws {
    let run = Run()
    for step in scenario.steps { try await run.check(step) }
  }
}

struct Scenario: CustomTestStringConvertible {
  let testDescription: String
  let steps: [String]

  static func all() throws -> [Scenario] {
    try checkoutFile("tests/scenarios/screen.txt").components(separatedBy: "\n= ").dropFirst().map {
      let lines = $0.split(separator: "\n").map(String.init)
      return Scenario(testDescription: lines[0], steps: Array(lines.dropFirst()))
    }
  }
}

/// Takes one event at a time from a stream, which it keeps in between.
private struct Reader {
  let next: @Sendable () async -> (any Sendable)?
  var asking: Task<(any Sendable)?, Never>?

  init(_ stream: AsyncStream<some Sendable>) {
    next = { await stream.first { _ in true } }
  }
}

@MainActor
private final class Run {
  private var openScreen: TestScreen? = TestScreen()
  private var readers: [String: Reader] = [:]
  private var lastAction: UserAction?

  private var screen: TestScreen {
    get throws { try #require(openScreen) }
  }

  func check(_ step: String) async throws {
    let halves = step.components(separatedBy: " =>")
    let words = halves[0].components(separatedBy: " | ")
    guard halves.count > 1 else {
      _ = try await perform(words)
      return
    }
    let result: String
    do {
      result = try await perform(words)
    } catch let error as EaselError {
      result = "\(error.code): \(error.message)"
    }
    let expected = halves[1].trimmingCharacters(in: .whitespaces)
    let compared = expected.hasSuffix("…") ? result.prefix(expected.count - 1) + "…" : result
    #expect(compared == expected, "\(step)")
  }

  private func perform(_ words: [String]) async throws -> String {
    let optional = { (index: Int) in words.dropFirst(index).first }
    switch words[0] {
    case "push": return try "\(screen.push(words[1]).messages) applied"
    case "find": return try describe(screen.find(words[1], near: optional(2)))
    case "findAll": return try "\(screen.findAll(words[1], near: optional(2)).count)"
    case "takeAction": return try describe(screen.takeAction())
    case "takeFailures": return try screen.takeFailures().joined(separator: "; ")
    case "answer": return await describe(readers[words[1]]?.asking?.value ?? "ended")
    case "open" where words[1] == "manual": openScreen = TestScreen(manualActionStatus: true)
    case "open": openScreen = TestScreen(Surfaces())
    case "load": try screen.surfaces.push(checkoutFile(words[1]))
    case "catalog": try screen.surfaces.registerCatalog(checkoutFile(words[1]), module: "")
    case "type": try screen.type(words[2], into: words[1], near: optional(3))
    case "tap": try screen.tap(words[1], near: optional(2))
    case "closeModal": try screen.closeModal()
    case "setProperty": try screen.setProperty(words[2], of: words[1], json: words[3])
    case "trigger": try screen.trigger(words[2], of: words[1])
    case "passTime": try screen.passTime(.seconds(#require(Int(words[1]))))
    case "ask": try await ask(words[1], for: words[2])
    case "stop": await stop(words[1])
    case "report": try screen.report(#require(lastAction), failure: optional(1))
    case "close": openScreen = nil
    default: Issue.record("there is no step \(words[0])")
    }
    return ""
  }

  private func ask(_ name: String, for flow: String) async throws {
    var reader = try readers[name] ?? newReader(of: flow)
    reader.asking = Task { [next = reader.next] in await next() }
    readers[name] = reader
    // Let the task start, so that later steps usually find it waiting. The scenarios hold either way.
    await Task.yield()
  }

  private func newReader(of flow: String) throws -> Reader {
    switch flow {
    case "actions": try Reader(screen.actions)
    case "links": try Reader(screen.links)
    default: try Reader(screen.surfaces.agentMessages)
    }
  }

  private func stop(_ name: String) async {
    let asking = readers.removeValue(forKey: name)?.asking
    asking?.cancel()
    _ = await asking?.value
  }

  private func describe(_ event: any Sendable) -> String {
    switch event {
    case let action as UserAction:
      lastAction = action
      return "\(action.name) \(action.contextJson)"
    case let found as ScreenElement:
      return "\(found.component) #\(found.id) \"\(found.label)\" value=\(found.value ?? "none") "
        + "enabled=\(found.isEnabled) problems=\(found.problems.joined(separator: "; "))"
    default:
      return "\(event)"
    }
  }
}
