#!/bin/sh
# Stands in for spirv-as under shader_runner: the "assembly" on standard input is the path of a finished module.
read -r module
exec cat "$module"
