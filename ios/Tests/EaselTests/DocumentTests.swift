import Easel
import Foundation
import Testing

@MainActor @Suite(.timeLimit(.minutes(2)))
struct DocumentTests {
  let rig: Rig
  var documents: Documents { rig.host.documents }

  init() throws { rig = try Rig() }

  @Test func aDocumentIsCreatedReplacedListedAndDeleted() async throws {
    _ = try await rig.document("<p>Old</p>", id: "report")
    let replaced = try await documents.create(
      json:
        #"{"id":"report","kind":"html_bundle","title":"New","entrypoint":{"type":"html","value":"<p>New</p>"}}"#
    )
    #expect(try await documents.list().documents == [replaced])
    #expect(try await documents.document(id: "report")?.title == "New")
    try await rig.canvas.present(replaced.entryUrl)
    #expect(rig.engine.html.contains("<p>New</p>"))

    #expect(try await documents.delete(id: "report"))
    #expect(try await documents.document(id: "report") == nil)
  }

  @Test func aPDFOpensDirectly() async throws {
    let file = rig.folder.appendingPathComponent("My report.pdf")
    try Data("%PDF-1.4".utf8).write(to: file)
    let pdf = try await documents.create(
      DocumentInput(kind: .document, entrypoint: .path(path: file.path)))
    try await rig.canvas.present(pdf.entryUrl)
    #expect(try rig.engine.page.isPDF && rig.engine.html == "%PDF-1.4")
  }

  @Test func aFileOutsideTheSourceRootsIsRefused() async throws {
    let other = try Rig()
    let file = other.folder.appendingPathComponent("photo.png")
    try Data("png".utf8).write(to: file)
    let error = try await failure {
      try await documents.create(DocumentInput(kind: .image, entrypoint: .path(path: file.path)))
    }
    #expect(error.code == "INVALID_REQUEST")
  }

  @Test func eachDocumentHasAStoreAndAnOriginThatItGetsBack() async throws {
    let (first, second) = try await (rig.document(), rig.document())
    for path in [first, first, second, first] { try await rig.canvas.navigate(to: path) }
    let loads = rig.engine.loads
    #expect(loads.map(\.clearsStorage) == [true, false, true, true])
    #expect(loads.map { $0.localSite == loads[0].localSite } == [true, true, false, true])
    #expect(loads.map { $0.url.port == loads[0].url.port } == [true, true, false, true])
  }

  @Test func navigatingReturnsThePagesErrors() async throws {
    rig.engine.scriptResult = .success(#"{"value":"[\"uncaught Error\"]"}"#)
    #expect(try await rig.canvas.navigate(to: rig.document()) == ["uncaught Error"])
  }

  @Test func anEmbedThatNoCanvasCanShowIsAProblemAndNotAnError() async throws {
    let problems = Recorder(rig.host.inlineCanvas("/__openclaw__/ws").problems)
    #expect(try await problems.first().contains("not a canvas path"))
  }

  @Test func embedsShowSideBySideEachAtItsOwnHeight() async throws {
    for id in ["a", "b"] { _ = try await rig.document("<p>\(id)</p>", id: id) }
    let message = try await documents.embeds(in: #"Look: [embed ref="a" /] [embed ref="b" /]"#)
    #expect(message.text == "Look:")
    #expect(message.previews.map(\.viewId) == ["a", "b"])
    let blocks = try await documents.blocks(in: #"[embed ref="a" /] Done"#)
    #expect(blocks == [.canvas(preview: message.previews[0]), .text(text: "Done")])

    let engines = [FakeEngine(), FakeEngine()]
    let attachments = zip(message.previews, engines).map { preview, engine in
      rig.host.inlineCanvas(preview.url).attach(engine)
    }
    try await until { engines[0].html.contains("<p>a</p>") && engines[1].html.contains("<p>b</p>") }
    try engines[0].post(#"{"easelHeight":180}"#)
    try engines[1].post(#"{"easelHeight":420}"#)
    try await until { engines.map(\.height) == [180, 420] }
    #expect(try engines[0].page.url.port != engines[1].page.url.port)
    withExtendedLifetime(attachments) {}
  }
}
