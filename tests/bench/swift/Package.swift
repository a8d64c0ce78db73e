// swift-tools-version: 6.0

import PackageDescription

let package = Package(
  name: "Push",
  platforms: [.macOS(.v13)],
  dependencies: [.package(name: "Easel", path: "../../..")],
  targets: [.executableTarget(name: "Push", dependencies: ["Easel"])]
)
