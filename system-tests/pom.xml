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

  <artifactId>ferry-system-tests</artifactId>
  <description>Faults, load, loading and architecture, tested across the modules.</description>

  <properties>
    <unpublished>true</unpublished>
    <!-- A quick run is over before the optimising compiler has paid for itself. -->
    <test.jit>-XX:TieredStopAtLevel=1</test.jit>
    <!-- PoCL then takes the paths of a GPU. Those of shared memory are cpu's too. -->
    <test.jvm.options>-Dferry.opencl.sharedMemory=false ${test.jit}</test.jvm.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-runtime</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cpu</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-opencl</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-backend-cuda</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>thorough</id>
      <activation>
        <property>
          <name>ferry.tck.thorough</name>
          <value>true</value>
        </property>
      </activation>
      <properties>
        <test.jit/>
      </properties>
    </profile>
  </profiles>
</project>
