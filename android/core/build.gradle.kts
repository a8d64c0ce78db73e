plugins {
    alias(libs.plugins.kotlin.jvm)
    `maven-publish`
}

kotlin {
    jvmToolchain(17)
    // Written by `cargo xtask android`.
    sourceSets["main"].kotlin.srcDir(rootDir.resolve("build/generated"))
    // `cargo xtask test kotlin` runs the tests, because they need the Rust library and a browser.
    sourceSets["test"].kotlin.setSrcDirs(emptyList<File>())
}

java { withSourcesJar() }

dependencies {
    api(libs.coroutines.core)
    // Android needs JNA's AAR and a desktop its JAR, so the choice is left to the dependent.
    compileOnly(libs.jna)
}
