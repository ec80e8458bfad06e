<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.silt</groupId>
    <artifactId>silt</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>delta-spark-engine</artifactId>
  <description>Runs the queries of a pipeline on Apache Spark</description>

  <properties>
    <module.name>dev.silt.spark</module.name>
    <!-- It has no other packages. -->
    <javadoc.hidden>none</javadoc.hidden>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.silt</groupId>
      <artifactId>delta-pipelines</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
