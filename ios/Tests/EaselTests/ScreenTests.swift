import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct ScreenTests {
  @Test func theExampleFormIsFilledInAndSent() throws {
    let screen = TestScreen()
    try screen.push(checkoutFile("examples/form.jsonl"))
    try screen.type("Ada", into: "Name")
    try screen.tap("Bar")
    try screen.tap("Book the table")
    let action = try screen.takeAction()
    #expect(action.name == "book" && action.contextJson.contains(#""name":"Ada""#))
  }

  @Test func aStreamThatNothingIteratesIsNoReader() throws {
    let screen = TestScreen()
    let unread = screen.actions
    try screen.push(form)
    try screen.tap("Send")
    screen.passTime(.seconds(30))
    #expect(screen.takeFailures() == ["the app is not taking actions"])
    withExtendedLifetime(unread) {}
  }

  #if os(Linux)
    @Test func aScreenAndItsSurfacesOpenNoPortAndStartNoThreadWhereAHostDoesBoth() async throws {
      let (sockets, threads) = try (openSockets(), easelThreads())
      let screen = TestScreen(Surfaces())
      try screen.push(form)
      try screen.tap("Send")
      _ = try screen.takeAction()
      #expect(try openSockets().isSubset(of: sockets) && easelThreads().isSubset(of: threads))

      let rig = try Rig()
      let page = try rig.host.serve()
      #expect(try !openSockets().isSubset(of: sockets))
      _ = try await fetch(page.url)
      #expect(try !easelThreads().isSubset(of: threads))
      withExtendedLifetime((screen, rig, page)) {}
    }

    /// Every socket of this process, as `socket:[INODE]`.
    private func openSockets() throws -> Set<String> {
      let files = FileManager.default
      let targets = try files.contentsOfDirectory(atPath: "/proc/self/fd").compactMap {
        try? files.destinationOfSymbolicLink(atPath: "/proc/self/fd/\($0)")
      }
      return Set(targets.filter { $0.hasPrefix("socket:") })
    }

    private func easelThreads() throws -> Set<String> {
      let ids = try FileManager.default.contentsOfDirectory(atPath: "/proc/self/task")
      return Set(ids).filter {
        let name = try? FileHandle(forReadingAtPath: "/proc/self/task/\($0)/comm")?.read(
          upToCount: 5)
        return name == Data("easel".utf8)
      }
    }
  #endif
}
