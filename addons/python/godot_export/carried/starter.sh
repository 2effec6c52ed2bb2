#!/bin/sh
# Starts the game. It finds its files through a link too, so this folder can lie anywhere.
self=$0
[ ! -L "$self" ] || self=$(readlink -f -- "$self")
case $self in /*) ;; *) self=./$self ;; esac
caller=$PWD
CDPATH='' cd -P -- "${self%/*}"/@FOLDER@ || exit
exec @PYTHON@ -I -S -X utf8 ../start.py "$caller" "$@"
