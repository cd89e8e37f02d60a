package org.tensorflow.lite;

public abstract class Interpreter implements InterpreterApi {}
