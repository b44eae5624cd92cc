// The package reaches Node's modules through this function of Node 20.16, which bundlers do not
// follow. Debian 12 has Node 18, so there common.sh has every process and worker load this first.
process.getBuiltinModule ??= require;
