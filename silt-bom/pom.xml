<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, whose managed versions would reach those who import this. -->
  <groupId>dev.silt</groupId>
  <artifactId>silt-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>One version for all of Silt's modules</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-columnar</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-parquet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-s3</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-s3-logstore</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-pipelines</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.silt</groupId>
        <artifactId>delta-spark-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
