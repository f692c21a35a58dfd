<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ferry</groupId>
    <artifactId>ferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>ferry-bom</artifactId>
  <packaging>pom</packaging>
  <description>One version for all of Ferry's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-compiler</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-backend-cpu</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-backend-opencl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-backend-cuda</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-interchange</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-tck</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Published without its parent, which would also set an importer's Guava and JUnit. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <description>keep</description>
            <dependencyManagement>keep</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
