<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project. scripts/check-packaging builds a copy of it against the installed artifacts. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>application</artifactId>
  <version>1.0</version>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.ferry</groupId>
        <artifactId>ferry-bom</artifactId>
        <version>${ferryVersion}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-blas</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-interchange</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-mpi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cpu</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-opencl</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cuda</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Werror</arg>
            <arg>-Xlint:all</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
