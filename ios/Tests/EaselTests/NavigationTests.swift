import Easel
import Foundation
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

@MainActor @Suite(.timeLimit(.minutes(2)))
struct NavigationTests {
  let rig: Rig
  var canvas: EaselCanvas { rig.canvas }
  var engine: FakeEngine { rig.engine }

  init() throws { rig = try Rig() }

  @Test func aLinkToAnotherSiteGoesToTheAppOnceForEachRecentTap() async throws {
    let page = try await rig.presentDocument()
    let follow = { (name: String) in
      page.allowsNavigation(to: try url("https://example.test/\(name)"), inMainFrame: true)
    }
    #expect(try !follow("scripted"))
    page.userDidTap(at: .now - .seconds(2))
    #expect(try !follow("stale"))
    for name in ["first", "last"] {
      page.userDidTap(at: .now + .seconds(60))
      #expect(try !follow(name))
      #expect(try !follow("again"))
    }
    try await until { engine.links.count >= 2 }
    #expect(engine.links.map(\.lastPathComponent) == ["first", "last"])
  }

  @Test(arguments: ["file:///tmp/page.html", "javascript:alert(1)", "intent://scan/"])
  func otherSchemesAreRefusedToThePageAndToTheAgent(address: String) async throws {
    let page = try await rig.presentDocument()
    page.userDidTap()
    #expect(!page.allowsNavigation(to: try url(address), inMainFrame: true))
    #expect(try await failure { try await canvas.navigate(to: address) }.code == "INVALID_REQUEST")
  }

  @Test(arguments: [
    ("https://a.test/a%20b?f=A|B&q={1}#top", "https://a.test/a%20b?f=A%7CB&q=%7B1%7D#top"),
    ("https://[::1]:8/?a[]=x%20y&p=5%#a#b", "https://[::1]:8/?a%5B%5D=x%20y&p=5%25#a%23b"),
    ("data:text/html,<p>100% sure%21", "data:text/html,%3Cp%3E100%25%20sure%21"),
  ])
  func aURLWithBareCharactersLoadsAndKeepsItsEscapes(given: String, loaded: String) async throws {
    try await canvas.navigate(to: given)
    #expect(try engine.page.url.absoluteString == loaded)
  }

  @Test func aGatewayPathLoadsUnderTheCurrentScopedURLWithTheBridge() async throws {
    let path = "/__openclaw__/canvas/test.html?x="
    for token in ["first", "second"] {
      let base = "https://gateway.test/__openclaw__/cap/\(token)"
      try canvas.setGatewayURL(url(base))
      try await canvas.present(path + token + "#y")
      #expect(try engine.page.url.absoluteString == base + path + token + "#y")
    }
    #expect(try engine.page.startScript?.contains(PageLoad.messageHandler) == true)

    try canvas.setGatewayURL(nil)
    #expect(try await failure { try await canvas.present(path) }.code == "A2UI_HOST_NOT_CONFIGURED")
  }

  @Test(arguments: [(401, "HTTP 401"), (404, "HTTP 404"), (nil, "reach the server")])
  func eachWayThatAGatewayPageFailsIsNamed(status: Int?, cause: String) async throws {
    try canvas.setGatewayURL(url("https://gateway.test/__openclaw__/cap/secret"))
    let tries = status == 401 ? 2 : 1
    let error = try await failedLoad("/__openclaw__/canvas/", tries: tries) { page in
      let response = status.flatMap {
        HTTPURLResponse(url: page.url, statusCode: $0, httpVersion: nil, headerFields: nil)
      }
      guard let response else { return page.didFail(with: URLError(.cannotConnectToHost)) }
      page.didReceive(response)
      page.didCommit(page.url)
      page.didFinish()
    }
    #expect(error.message.contains(cause) && !error.message.contains("secret"))
  }

  @Test func aFileThatWebKitCannotShowFailsAtOnce() async throws {
    let error = try await failedLoad("https://example.test/archive.zip") {
      $0.didFail(with: NSError(domain: "WebKitErrorDomain", code: 102))
    }
    #expect(error.code == "CANVAS_LOAD_FAILED")
  }

  @Test func aCancelledNavigationLeavesThePageWorking() async throws {
    let page = try await rig.presentDocument()
    page.didFail(with: NSError(domain: NSURLErrorDomain, code: NSURLErrorCancelled))
    page.didFail(with: NSError(domain: "WebKitErrorDomain", code: 102))
    page.didFail(with: NSError(domain: "WebKitErrorDomain", code: 204))
    #expect(try await canvas.evaluate("1+1") == "2")
    #expect(engine.loads.count == 1)
  }

  @Test func onlyAPageOnScreenGetsDialogsAndOnlyTenInARow() async throws {
    let page = try await rig.presentDocument()
    let allowed = (1...100).filter { _ in
      defer { page.dialogDidClose() }
      return page.allowsDialog()
    }
    #expect(allowed.count == 10)

    let other = try Rig()
    let hidden = try await other.presentDocument()
    try await other.canvas.hide()
    #expect(!hidden.allowsDialog())
  }

  private func failedLoad(
    _ target: String, tries: Int = 1, by fail: (PageLoad) -> Void
  ) async throws -> EaselError {
    engine.loadsAtOnce = false
    let present = Task { try await canvas.present(target) }
    for count in 1...tries {
      try await until { engine.loads.count == count }
      fail(try engine.page)
    }
    return try await failure { try await present.value }
  }
}
