import Foundation

/// A v0.8 surface with one text.
func greeting(_ text: String) -> String {
  """
  {"surfaceUpdate":{"surfaceId":"main","components":[{"id":"root","component":{"Text":{"text":{"literalString":"\(text)"}}}}]}}
  {"beginRendering":{"surfaceId":"main","root":"root"}}
  """
}

/// A v0.9 surface with a field, and a button that sends its text.
let form = surface(
  """
  {"id":"root","component":"Column","children":["name","send"]},
  {"id":"name","component":"TextField","label":"Name","value":{"path":"/name"}},
  {"id":"send","component":"Button","child":"label","action":{"event":{"name":"submit","context":{"name":{"path":"/name"}}}}},
  {"id":"label","component":"Text","text":"Send"}
  """)

func surface(
  _ components: String, version: String = "v0.9",
  catalog: String = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
) -> String {
  """
  {"version":"\(version)","createSurface":{"surfaceId":"form","catalogId":"\(catalog)"}}
  {"version":"\(version)","updateComponents":{"surfaceId":"form","components":[\(components.replacingOccurrences(of: "\n", with: ""))]}}

  """
}

func json(_ value: Any) throws -> String {
  String(decoding: try JSONSerialization.data(withJSONObject: value), as: UTF8.self)
}

func object(_ json: String) throws -> [String: Any] {
  try JSONSerialization.jsonObject(with: Data(json.utf8)) as? [String: Any] ?? [:]
}

/// Reads a file by its path in the repository.
func checkoutFile(_ path: String) throws -> String {
  let checkout = (1...5).reduce(URL(fileURLWithPath: #filePath)) { url, _ in
    url.deletingLastPathComponent()
  }
  return try String(contentsOf: checkout.appendingPathComponent(path), encoding: .utf8)
}
