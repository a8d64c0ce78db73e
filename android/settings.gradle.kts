pluginManagement {
    repositories {
        google()
        mavenCentral()
        gradlePluginPortal()
    }
}

dependencyResolutionManagement {
    repositories {
        google()
        mavenCentral()
    }
}

check(file("build/jniLibs").isDirectory) { "Run `cargo xtask android` first: it builds the Rust library." }

rootProject.name = "easel"

include(":core", ":view", ":compose", ":sample")
