<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pollux</groupId>
    <artifactId>pollux-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>pollux-core</artifactId>
  <description>The event loop, timers and sockets.</description>

  <dependencies>
    <dependency>
      <groupId>io.pollux</groupId>
      <artifactId>pollux-ffi-linux</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pollux</groupId>
      <artifactId>pollux-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.conscrypt</groupId>
      <artifactId>conscrypt-openjdk-uber</artifactId>
      <version>2.9.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- The tests, which are part of the module, count allocated bytes through jdk.management. -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>--add-modules=jdk.management</arg>
                <arg>--add-reads=io.pollux.core=java.management,jdk.management</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>--enable-native-access=${native.modules} --add-modules=jdk.management
            --add-reads=io.pollux.core=java.management,jdk.management</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
