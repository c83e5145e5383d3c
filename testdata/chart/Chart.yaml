apiVersion: v2
name: web
version: 1.0.0
description: A small chart for the tests and the manual's examples
