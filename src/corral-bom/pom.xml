<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- With no parent, since a project that imports it would get the parent's versions too. -->
  <groupId>io.corral</groupId>
  <artifactId>corral-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Corral BOM</name>
  <description>One version for all of Corral's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.corral</groupId>
        <artifactId>corral</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.corral</groupId>
        <artifactId>corral-web</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.corral</groupId>
        <artifactId>corral-postgres</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.corral</groupId>
        <artifactId>corral-node</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.corral</groupId>
        <artifactId>corral-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
      <plugin>
        <!-- It has no code, but spotless:apply at the root must find the plugin in every module. -->
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>2.46.1</version>
      </plugin>
    </plugins>
  </build>
</project>
