#if canImport(UIKit)
  import UIKit

  /// Shows a page's `alert`, `confirm` and `prompt`.
  @MainActor
  final class PageDialogs {
    enum Kind: Equatable {
      case alert, confirm
      case prompt(String?)
    }

    private weak var alert: UIAlertController?
    private weak var reply: Reply?

    /// Calls `answer` once, with nil if the dialog is cancelled or cannot be shown.
    func present(
      _ kind: Kind, title: String, message: String, over view: UIView,
      answer: @escaping @MainActor @Sendable (String?) -> Void
    ) {
      guard var presenter = view.window?.rootViewController else { return answer(nil) }
      while let next = presenter.presentedViewController, !next.isBeingDismissed {
        presenter = next
      }
      let reply = Reply(answer)
      let alert = UIAlertController(title: title, message: message, preferredStyle: .alert)
      if case .prompt(let text) = kind { alert.addTextField { $0.text = text } }
      if kind != .alert {
        alert.addAction(
          UIAlertAction(title: word("Cancel"), style: .cancel) { _ in reply.send(nil) })
      }
      alert.addAction(
        UIAlertAction(title: word("OK"), style: .default) { [weak alert] _ in
          reply.send(alert?.textFields?.first?.text ?? "")
        })
      self.alert = alert
      self.reply = reply
      presenter.present(alert, animated: true, completion: nil)
    }

    func dismiss() {
      reply?.send(nil)
      alert?.presentingViewController?.dismiss(animated: false, completion: nil)
    }

    /// UIKit has these two words in the user's language.
    private func word(_ english: String) -> String {
      Bundle(for: UIView.self).localizedString(forKey: english, value: english, table: nil)
    }
  }

  /// Answers exactly once, also when UIKit drops the alert. WebKit ends the app otherwise.
  @MainActor
  private final class Reply {
    private var answer: (@MainActor @Sendable (String?) -> Void)?

    init(_ answer: @escaping @MainActor @Sendable (String?) -> Void) {
      self.answer = answer
    }

    deinit {
      if let answer { Task { @MainActor in answer(nil) } }
    }

    func send(_ text: String?) {
      let answer = answer
      self.answer = nil
      answer?(text)
    }
  }
#endif
