import EaselFFI
import Foundation

/// Gives surfaces the system's locale and time zone, except where the app has chosen its own.
final class SystemLocale: @unchecked Sendable {
  private typealias Choice = (locale: Locale?, timeZone: TimeZone?)

  private let surfaces: SurfacesHandle
  private let lock = NSLock()
  /// Nil while the surfaces keep the locale that they came with, as a test screen's do.
  private var choice: Choice?
  private var observers: [NotificationObserver] = []

  init(surfaces: SurfacesHandle, followsSystem: Bool) {
    self.surfaces = surfaces
    if followsSystem { choice = (locale: nil, timeZone: nil) }
    observers = [NSLocale.currentLocaleDidChangeNotification, .NSSystemTimeZoneDidChange].map {
      NotificationObserver($0) { [weak self] in self?.refresh() }
    }
    refresh()
  }

  func override(_ locale: Locale?, _ timeZone: TimeZone?) throws {
    try lock.withLock {
      let (tag, zone) = identifiers((locale, timeZone))
      try translatingErrors { try surfaces.setLocale(locale: tag, timeZone: zone) }
      choice = (locale, timeZone)
    }
  }

  private func refresh() {
    lock.withLock {
      guard let (tag, zone) = choice.map(identifiers) else { return }
      surfaces.setDeviceLocale(locale: tag, timeZone: zone)
    }
  }

  private func identifiers(_ choice: Choice) -> (String, String) {
    let tag = (choice.locale ?? .autoupdatingCurrent).identifier(.bcp47)
    return (tag, (choice.timeZone ?? .autoupdatingCurrent).identifier)
  }
}
