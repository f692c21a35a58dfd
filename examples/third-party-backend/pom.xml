<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.example</groupId>
  <artifactId>toy-backend</artifactId>
  <version>1.0</version>
  <description>A small backend for Ferry, to copy and change.</description>

  <properties>
    <ferry.version>0.2.0</ferry.version>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-api</artifactId>
      <version>${ferry.version}</version>
    </dependency>
    <!-- A backend never calls the runtime, but brings it along for the application. -->
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-runtime</artifactId>
      <version>${ferry.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-tck</artifactId>
      <version>${ferry.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Finds JDK 25 when Maven itself runs on an older one. -->
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <goals>
              <goal>select-jdk-toolchain</goal>
            </goals>
            <configuration>
              <version>[25,)</version>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
        <configuration>
          <useModulePath>false</useModulePath>
          <!-- An absent backend fails the build, where it would otherwise be skipped. -->
          <argLine>--enable-native-access=ALL-UNNAMED -Dferry.tck.require=toy</argLine>
        </configuration>
      </plugin>
      <!-- Later versions read module-info.class with Maven's own JDK, and fail if that is older. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.1.1</version>
      </plugin>
    </plugins>
  </build>
</project>
