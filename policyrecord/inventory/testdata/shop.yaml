openapi: 3.1.0
info: {title: Shop, version: "1"}
servers:
  - url: https://{region}.example.com/{version}
    variables:
      region: {default: eu, enum: [eu, me]}
      version: {default: v2}
security:
  - bearer: []
paths:
  /orders:
    get:
      description: |
        Lists orders.
        	A line of an example, indented with a tab.
      parameters:
        - $ref: "#/components/parameters/Limit"
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
  /orders/{id}:
    get: {}
    delete: {}
  /orders/bulk:
    post:
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Order"
                - properties:
                    orders: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/Order"}}
      responses:
        202: {description: Accepted}
  /customers:
    get:
      parameters:
        - {name: limit, in: query, schema: {type: integer}}
  /invoices/{id}.pdf:
    get:
      responses:
        200:
          content:
            application/pdf: {}
  /photos:
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                caption: {type: string, maxLength: 80}
                photos: {type: array, maxItems: 3, items: {type: string, format: binary, maxLength: 5242880}}
  /health:
    servers:
      - url: /
    get:
      security: []
components:
  parameters:
    Limit: {name: limit, in: query, schema: {type: integer, maximum: 100}}
  schemas:
    Order:
      properties:
        note: {type: string}
        tags: {type: array, maxItems: 10, items: {type: string}}
        parent: {$ref: "#/components/schemas/Order"}
