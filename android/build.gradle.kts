import com.android.build.api.dsl.LibraryExtension

plugins {
    alias(libs.plugins.android.application) apply false
    alias(libs.plugins.android.library) apply false
    alias(libs.plugins.kotlin.android) apply false
    alias(libs.plugins.kotlin.compose) apply false
    alias(libs.plugins.kotlin.jvm) apply false
}

val cargoVersion =
    file("../Cargo.toml").readLines().first { it.startsWith("version = ") }.split('"')[1]
val compileLevel = libs.versions.compile.sdk.get().toInt()
val minimumLevel = libs.versions.min.sdk.get().toInt()

subprojects {
    val module = this
    group = "dev.easel"
    version = cargoVersion

    pluginManager.withPlugin("com.android.library") {
        module.configure<LibraryExtension> {
            compileSdk = compileLevel
            defaultConfig.minSdk = minimumLevel
            publishing { singleVariant("release") { withSourcesJar() } }
        }
    }

    pluginManager.withPlugin("maven-publish") {
        // The Android plugin makes its component only then.
        module.afterEvaluate {
            module.configure<PublishingExtension> {
                repositories.maven { url = module.rootDir.resolve("build/maven").toURI() }
                publications.create<MavenPublication>("release") {
                    artifactId = "easel-${module.name}"
                    from(module.components.findByName("release") ?: module.components["java"])
                    pom.licenses { license { name.set("MIT") } }
                }
            }
        }
    }
}
