<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ferry</groupId>
    <artifactId>ferry-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ferry-backend-opencl</artifactId>
  <description>A backend on OpenCL.</description>

  <properties>
    <test.jvm.options>${test.jit}</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl</artifactId>
      <version>2.0.6</version>
    </dependency>
    <dependency>
      <groupId>com.google.auto.service</groupId>
      <artifactId>auto-service-annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-tck</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <!-- The tests use JDK modules that the backend does not. -->
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
