plugins { application }

val ferryVersion: String by project

repositories {
    mavenLocal()
    mavenCentral()
}

dependencies {
    implementation(platform("dev.ferry:ferry-bom:$ferryVersion"))
    implementation("dev.ferry:ferry-api")
    implementation("dev.ferry:ferry-blas")
    implementation("dev.ferry:ferry-interchange")
    implementation("dev.ferry:ferry-mpi")
    runtimeOnly("dev.ferry:ferry-backend-cpu")
    runtimeOnly("dev.ferry:ferry-backend-opencl")
    runtimeOnly("dev.ferry:ferry-backend-cuda")
}

application {
    mainClass = "com.example.application.Main"
    applicationDefaultJvmArgs = listOf("--enable-native-access=ALL-UNNAMED")
}
