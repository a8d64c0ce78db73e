import Foundation

extension URL {
  /// Reads a URL as browsers write it.
  ///
  /// They leave characters such as `|` and `{` bare. For those, `URL(string:)` gives nil on iOS 16,
  /// and from iOS 17 also escapes the `%` of every other escape.
  init?(webAddress: String) {
    let bare = CharacterSet.urlQueryAllowed.union(CharacterSet(charactersIn: "%#[]"))
    self.init(string: webAddress.addingPercentEncoding(withAllowedCharacters: bare) ?? webAddress)
  }
}
