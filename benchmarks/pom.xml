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

  <artifactId>ferry-benchmarks</artifactId>
  <description>Ferry beside hand-written baselines.</description>

  <properties>
    <unpublished>true</unpublished>
    <jmh.version>1.37</jmh.version>
    <test.jvm.options>--sun-misc-unsafe-memory-access=allow --add-modules=jdk.incubator.vector ${test.jit}</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-interchange</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-blas</artifactId>
    </dependency>
    <!-- The baselines call the JOCL and JCuda that these two bring. -->
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-opencl</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cuda</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cpu</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda</artifactId>
      <version>12.6.0</version>
      <exclusions>
        <exclusion>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda-natives</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <!-- 20 MB, so it stays off the command's class path and goes to target/aparapi. -->
    <dependency>
      <groupId>com.aparapi</groupId>
      <artifactId>aparapi</artifactId>
      <version>3.0.2</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>org.scala-lang</groupId>
          <artifactId>scala-library</artifactId>
        </exclusion>
      </exclusions>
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
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- Where CI has a Python with PyTorch. Without one, those rows are skipped. -->
            <PATH>${env.PEERS_HOME}/bin${path.separator}${env.PATH}</PATH>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>aparapi</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>com.aparapi,org.apache.bcel</includeGroupIds>
              <outputDirectory>${project.build.directory}/aparapi</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
