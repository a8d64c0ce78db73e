import Easel
import Foundation
import Testing

/// A host in a folder of its own, with a canvas shown in a ``FakeEngine``.
@MainActor
final class Rig {
  let folder: URL
  let host: EaselHost
  let canvas: EaselCanvas
  let engine = FakeEngine()
  let attachment: CanvasAttachment

  init(sizedToContent: Bool = false, manualActionStatus: Bool = false) throws {
    folder = try makeFolder()
    host = try EaselHost(directory: folder.appendingPathComponent("state"), sourceRoots: [folder])
    canvas = EaselCanvas(
      host: host, sizedToContent: sizedToContent, manualActionStatus: manualActionStatus)
    attachment = canvas.attach(engine)
  }

  deinit {
    host.shutdown()
    try? FileManager.default.removeItem(at: folder)
  }

  /// Stores an HTML document and returns its path.
  func document(_ html: String = "<p>Hello</p>", id: String? = nil) async throws -> String {
    let input = DocumentInput(id: id, kind: .htmlBundle, entrypoint: .html(html: html))
    return try await host.documents.create(input).entryUrl
  }

  /// Shows a new HTML document and returns its load.
  @discardableResult
  func presentDocument() async throws -> PageLoad {
    try await canvas.present(document())
    return try engine.page
  }
}

func makeFolder() throws -> URL {
  let folder = FileManager.default.temporaryDirectory.resolvingSymlinksInPath()
    .appendingPathComponent("easel-\(UUID())")
  try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
  return folder
}

func url(_ text: String) throws -> URL {
  try #require(URL(string: text))
}

/// The calls of ``until(_:)`` that are waiting.
@MainActor private var waiters: [UUID: AsyncStream<Void>.Continuation] = [:]

/// A test double calls this whenever something has reached it.
@MainActor
func noteChange() {
  for waiter in waiters.values { waiter.yield() }
}

/// Waits for a condition on the test doubles, and looks again after each ``noteChange()``. If it
/// never holds, the suite's time limit cancels the wait.
@MainActor
func until(_ condition: () throws -> Bool) async throws {
  let (id, (changes, waiter)) = (UUID(), AsyncStream<Void>.makeStream())
  waiters[id] = waiter
  defer { waiters[id] = nil }
  waiter.yield()
  for await _ in changes where try condition() { return }
  throw CancellationError()
}

/// The error that `call` must throw.
@MainActor
func failure(
  sourceLocation: SourceLocation = #_sourceLocation, of call: () async throws -> Void
) async throws -> EaselError {
  var thrown: EaselError?
  do { try await call() } catch let error as EaselError { thrown = error }
  return try #require(thrown, "nothing was thrown", sourceLocation: sourceLocation)
}

/// Collects a stream's values as they come.
@MainActor
final class Recorder<Element: Sendable> {
  private(set) var values: [Element] = [] { didSet { noteChange() } }
  private(set) var isFinished = false { didSet { noteChange() } }
  private var task: Task<Void, Never>?

  init(_ stream: AsyncStream<Element>) {
    task = Task { [weak self] in
      for await value in stream { self?.values.append(value) }
      self?.isFinished = true
    }
  }

  deinit { task?.cancel() }

  func first() async throws -> Element {
    try await until { !values.isEmpty }
    return values[0]
  }
}
