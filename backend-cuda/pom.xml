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

  <artifactId>ferry-backend-cuda</artifactId>
  <description>A backend on the CUDA driver API.</description>

  <properties>
    <jcuda.version>12.6.0</jcuda.version>
    <jcuda.platform>linux-x86_64</jcuda.platform>
    <test.jvm.options>-Xcheck:jni ${test.jit}</test.jvm.options>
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
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda</artifactId>
      <version>${jcuda.version}</version>
      <exclusions>
        <!-- JCuda asks for a classifier that exists only on x86-64, and fails to resolve elsewhere. -->
        <exclusion>
          <groupId>org.jcuda</groupId>
          <artifactId>jcuda-natives</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- One platform's only: on the module path, both jars would be the module jcuda.natives. -->
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda-natives</artifactId>
      <version>${jcuda.version}</version>
      <classifier>${jcuda.platform}</classifier>
      <scope>runtime</scope>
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
              <!-- The tests use JDK modules that the backend does not read. -->
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>jcuda-for-windows</id>
      <activation>
        <os>
          <family>windows</family>
        </os>
      </activation>
      <properties>
        <jcuda.platform>windows-x86_64</jcuda.platform>
      </properties>
    </profile>
    <!-- Runs the tests on the stand-in driver, unless the machine has a GPU. -->
    <profile>
      <id>cuda-stand-in</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>amd64</arch>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <skip>${skipTests}</skip>
                  <executable>${project.basedir}/src/test/sh/choose-driver</executable>
                  <arguments>
                    <argument>${project.build.directory}/stand-in</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
